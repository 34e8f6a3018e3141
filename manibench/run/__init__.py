"""From a request to stored results: plan, load, fit, measure, select."""
