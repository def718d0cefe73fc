// Package telemetry reads mcpapi's spans and metrics through the OpenTelemetry SDK.
package telemetry
