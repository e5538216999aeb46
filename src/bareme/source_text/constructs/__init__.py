"""Whether the code that answers a question uses a construct, whatever names it goes through."""
