"""Documents, trees and the metric: no torch and no I/O."""
