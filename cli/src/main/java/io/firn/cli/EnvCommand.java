package io.firn.cli;

import com.google.common.collect.ImmutableMap;
import io.firn.core.Arns;
import io.firn.core.error.Code;
import io.firn.core.error.FirnException;
import io.firn.core.error.Place;
import io.firn.core.error.Words;
import io.firn.core.state.Home;
import io.firn.server.AdminKey;
import io.firn.server.Discovery;
import java.io.IOException;
import java.net.URI;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ParentCommand;

@Command(
    name = "env",
    description = "Print export lines for the running server. Exits 1 until it is ready.")
final class EnvCommand implements Callable<Integer> {
  @ParentCommand private Main main;

  @Override
  public Integer call() throws IOException {
    Home home = main.home();
    String address =
        Discovery.find(home)
            .map(URI::toString)
            .orElseThrow(
                () ->
                    new FirnException(
                        Code.SERVER_UNAVAILABLE,
                        Place.of(home.root()),
                        "no server is ready for this home",
                        "start one with 'firn serve'"));
    AdminKey key = AdminKey.read(home);
    Map<String, String> variables =
        ImmutableMap.of(
            "FIRN_URL",
            address,
            "FIRN_TOKEN",
            key.token(),
            "AWS_ENDPOINT_URL",
            address,
            "AWS_ACCESS_KEY_ID",
            key.accessKeyId(),
            "AWS_SECRET_ACCESS_KEY",
            key.secret(),
            "AWS_REGION",
            Arns.REGION,
            "AWS_DEFAULT_REGION",
            Arns.REGION);
    main.print(
        variables,
        () ->
            variables.entrySet().stream()
                .map(
                    variable ->
                        "export " + variable.getKey() + "=" + Words.shellWord(variable.getValue()))
                .toList());
    return 0;
  }
}
