# For --config on a cluster whose nodes scale from zero: `cuda` asks for a GPU node, where `auto` would settle for a CPU.
resources:
  encode: &gpu {device: cuda, cpus: 3}
  selector: *gpu
  paraphraser: *gpu
  denoiser: *gpu
  trial: *gpu
