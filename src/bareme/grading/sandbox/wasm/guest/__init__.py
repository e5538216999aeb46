"""What runs in WebAssembly. `snapshot` runs once, while the component is built."""
