"""The live map: a local server that answers the page's questions from searches that it keeps."""
