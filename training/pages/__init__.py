"""The self-contained HTML pages that training and evaluation leave behind."""
