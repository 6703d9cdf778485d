"""The work of each stage: thin wrappers that give the algorithms rows and a schema."""
