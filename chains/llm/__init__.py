"""What the chat strategies are made of: the prompt, the call, the reply, and input that is too long."""
