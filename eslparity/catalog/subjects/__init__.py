"""One module a subject: its methods, its cases for R, its closed forms and its laws."""
