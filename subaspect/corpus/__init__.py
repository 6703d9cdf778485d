"""Users' files to documents: formats, columns and sentence splitting."""
