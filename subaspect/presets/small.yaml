# all-MiniLM-L6-v2 and small networks, sized for a laptop. These are the settings' defaults.
