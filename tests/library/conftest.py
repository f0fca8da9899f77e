"""The scanning library through `aid scan`: a real scanner, and no database."""

pytest_plugins = ["common_fixtures"]
