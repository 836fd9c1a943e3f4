"""`fix`: choosing a remedy on half the people, and confirming it on the rest."""
