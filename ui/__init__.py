"""The toolbar, panels and dialogs."""
