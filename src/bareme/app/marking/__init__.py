"""The Marking and Review tabs: what they show of an answer, and the marks that they give."""
