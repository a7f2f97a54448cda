"""From files to checked, pseudonymised rows, and from rows to visits."""
