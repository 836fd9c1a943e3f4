"""`stress`: comparing wordings of one request, with no participants."""
