"""Several documents: which of them a question is put to, and one answer from theirs."""
