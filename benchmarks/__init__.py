"""Speed and accuracy, each beside a peer measured in the same run."""
