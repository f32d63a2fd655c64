"""Plain records in; tables and plots out."""
