"""Follow what a deployment serves: its model, settings, tips and venues."""
