# For --config on a cluster whose GPU nodes scale from zero: `cuda` asks for one, where `auto` would settle for a CPU.
resources:
  encode: {device: cuda, cpus: 3}
  selector: {device: cuda, cpus: 3}
