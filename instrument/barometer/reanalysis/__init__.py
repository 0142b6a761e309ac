"""Another team's answers, stored as codes and published with what the instrument finds."""
