"""From rows to visits and moves: an import, a live batch, and forgetting."""
