package io.github.executorguard.internal.boot.actuator;

import static org.springframework.boot.actuate.endpoint.web.WebEndpointResponse.STATUS_BAD_REQUEST;

import java.util.List;
import java.util.Map;
import org.springframework.boot.actuate.endpoint.EndpointId;
import org.springframework.boot.actuate.endpoint.OperationType;
import org.springframework.boot.actuate.endpoint.invoke.OperationInvoker;
import org.springframework.boot.actuate.endpoint.invoke.OperationInvokerAdvisor;
import org.springframework.boot.actuate.endpoint.invoke.OperationParameter;
import org.springframework.boot.actuate.endpoint.invoke.OperationParameters;

/**
 * Refuses a POST to our endpoint that has an unknown or null field. Actuator would silently drop
 * the field, and the rest of the change would apply without it.
 */
final class UnknownFieldAdvisor implements OperationInvokerAdvisor {
  @Override
  public OperationInvoker apply(
      EndpointId id, OperationType type, OperationParameters parameters, OperationInvoker invoker) {
    if (type != OperationType.WRITE || !id.equals(EndpointId.of(ExecutorGuardEndpoint.ID))) {
      return invoker;
    }
    List<String> fields =
        parameters.stream().filter(p -> !p.isMandatory()).map(OperationParameter::getName).toList();
    return call -> {
      for (Map.Entry<String, Object> field : call.getArguments().entrySet()) {
        // Only the URL's path comes as an array.
        if (!fields.contains(field.getKey()) && !(field.getValue() instanceof String[])) {
          return EndpointRequests.refuse(
              STATUS_BAD_REQUEST,
              "Unknown field '%s'. The fields are %s.".formatted(field.getKey(), fields));
        }
        if (field.getValue() == null) {
          return EndpointRequests.refuse(
              STATUS_BAD_REQUEST,
              "%s is null. Leave it out to keep its value; to remove a timeout, write none."
                  .formatted(field.getKey()));
        }
      }
      return invoker.invoke(call);
    };
  }
}
