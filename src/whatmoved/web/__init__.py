"""The page of `whatmoved view`, and the server behind it. It needs the extra `web`."""
