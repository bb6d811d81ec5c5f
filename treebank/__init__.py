"""Model-labelled trees without their texts, and what joins the two. See README.md."""
