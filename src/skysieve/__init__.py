"""Tell what each row of a catalogue is, how sure that is, and why."""
