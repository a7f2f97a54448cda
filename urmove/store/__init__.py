"""The workspace on disk: Parquet files that never change, and a manifest that names them."""
