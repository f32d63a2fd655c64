"""The linear learners, and the base model that each makes of one scheme."""
