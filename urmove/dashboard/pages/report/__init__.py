"""The report on the pages: what each view puts in it, and the page of the owner's choices."""
