"""The page's templates, installed as `searchapp.templates`."""
