"""The back end for OpenAI-compatible servers.

The modules here know the chat-completions format and the Batch API. `sending` holds
what any service over HTTP needs.
"""
