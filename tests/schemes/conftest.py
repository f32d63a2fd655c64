from installing import install_fixture  # noqa: F401
