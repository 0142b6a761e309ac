"""The `transformers` channel: a Hugging Face model or a checkpoint, run in this process.

PyTorch is optional and slow to import, so `channel` imports the modules that need it only when a
model is frozen or asked. Reading and verifying its records needs neither library.
"""
