"""The Journeys view of Routes: where people come from and go to."""
