"""Runs other people's code in a process of its own, under limits on time, memory and output."""
