"""The page's styles and scripts, installed as `searchapp.static`."""
