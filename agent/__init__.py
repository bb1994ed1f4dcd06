"""The ADK agent, its instruction and tools, conversations, the local model and evaluation."""
