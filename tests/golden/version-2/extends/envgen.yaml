name: mine
extends: wav2letter
packages: {apt: [ed]}
