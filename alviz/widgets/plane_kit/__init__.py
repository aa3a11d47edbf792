"""What the two widgets share that run strategies on points in a plane."""
