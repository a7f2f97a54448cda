"""The workspace's districts on the pages: loading them, their outlines, and shading them."""
