"""Close a street: the view of Routes that shows where the flows would go instead."""
