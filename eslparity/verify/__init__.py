"""`eslparity verify`: the catalog three ways, and the published claims."""
