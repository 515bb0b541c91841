"""Every way of capturing, once in calm and once while things are killed and the models misbehave."""
