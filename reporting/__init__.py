"""Shows why a document-layout model is wrong."""
