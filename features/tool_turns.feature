@each-client @should @if-offered @allure.label.epic:Clients @critical
Feature: Tool turns of real clients
  Each client's requests are made as it makes them. A failure here is a warning, and the client's verdict says the rest.

  Scenario: A client finishes a tool turn
    Given the token limit is 64
    Then the client's tool turn goes through
    And the client's opening request fits
