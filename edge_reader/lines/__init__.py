"""From classified blobs to lines: proposals, the verifier, the energy and its minimisation."""
