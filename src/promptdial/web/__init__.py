"""What every served page shares: headers, error pages, the token, and the server."""
