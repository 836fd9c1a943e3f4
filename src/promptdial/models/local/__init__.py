"""What every local back end shares: the files, the chat template and the token trie."""
