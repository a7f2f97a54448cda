"""One `Source` for each form of file. `urmove.ingest.sources` chooses among them."""
