"""What a table means: sessions, events, sightings, places, areas, services or ratings."""
