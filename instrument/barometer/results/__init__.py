"""The typed result that every study gives, and the sentences made from it."""
