"""From how a check ended to a verdict, and to words that a student can act on."""
