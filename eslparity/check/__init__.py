"""Running R scripts, capturing their models and finding their mistakes."""
